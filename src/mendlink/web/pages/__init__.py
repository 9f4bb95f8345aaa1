"""The dashboard: a file for each page, with the forms that are sent from it."""
