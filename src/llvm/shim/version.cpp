#include "llvm/shim/shim.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>

using namespace llvm;

unsigned shim_later_producer(const char *bitcode, size_t size)
{
    const std::string producer =
        expectedToOptional(getBitcodeProducerString(MemoryBufferRef(StringRef(bitcode, size), ""))).value_or("");
    unsigned major = 0;
    StringRef(producer).drop_until(isDigit).consumeInteger(10, major);
    return major > LLVM_VERSION_MAJOR ? major : 0;
}
