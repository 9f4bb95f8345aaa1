"""`--built`: local links are judged by the output of a build, and reported in the sources that it was built from."""
