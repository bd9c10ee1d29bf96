"""The Python that is built into whet. python.h says how it is run."""
