"""Compiles a model to an object file and a header, with all its RAM in one arena."""
