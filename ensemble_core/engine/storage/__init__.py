"""Studies on disk: the saved zip, and the fits kept on this computer."""
