/* The rules of a squash predictor. */
#include "../harness.h"

void make_seeds(void)
{
    add_seed_file(FORMAT_1 "squashes.model");
    add_seed_text("\xef\xbb\xbf"
                  "footpath model 1\r\n# a comment\r\n\r\ncommit 1 0.5 .25 if !V & LO' & IFW\r\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ask(size % 2 ? "speculate --model % " FORMAT_1 "memory" : "speculate predict --model % " FORMAT_1 "modes/sample.o",
        scratch_write("model", data, size));
    return 0;
}
