// For the one printer that sees machine code.
#pragma once

namespace llvm
{
class AsmPrinter;
}

// Does nothing unless shim_write_code_table has been called.
void add_code_table_writer(llvm::AsmPrinter &printer);
