"""Where the links of AsciiDoc files lead, once attributes, conditions and includes have made pages of them."""
