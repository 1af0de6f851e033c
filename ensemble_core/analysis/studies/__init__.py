"""What is said of several studies: a line for each in the library, and two side by side."""
