"""Having an archive capture cited pages while they are alive."""
