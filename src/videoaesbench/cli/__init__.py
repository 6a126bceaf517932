"""The command line: arguments in, a library call, the result out."""
