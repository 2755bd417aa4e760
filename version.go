package assay

// Version is the release that this source is, or follows. The command and the Python package take theirs from here.
const Version = "0.1.0"
