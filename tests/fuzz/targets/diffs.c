/* Unified diffs. */
#include "../harness.h"

void make_seeds(void)
{
    add_seed_text("diff --git a/sample.c b/sample.c\n--- a/sample.c\n+++ b/sample.c\n@@ -28,3 +28,4 @@ weigh\n"
                  "     case 2:\n-        return 1;\n+        return value > 10 && value < 50;\n+    default:\n \n"
                  "\\ No newline at end of file\n");
    add_seed_text("--- old\t2020\r\n+++ \"b/caf\\303\\251.c\"\r\n@@ -0,0 +1 @@\r\n+x\r\n"
                  "--- a/gone.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ask("cover --diff % " FORMAT_1 "modes/paths", scratch_write("diff", data, size));
    return 0;
}
