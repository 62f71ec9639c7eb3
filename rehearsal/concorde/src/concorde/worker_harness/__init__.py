"""Workers: which program and model each runs on, and launching, auditing and recording it."""
