detectors: "\n"
