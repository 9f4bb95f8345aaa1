"""AsciiDoc, as Asciidoctor reads it. No parser for Python follows Asciidoctor or gives positions, so it is scanned here."""
