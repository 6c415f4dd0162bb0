"""Prints LLVM IR as portable C99."""
