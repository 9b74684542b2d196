"""Every table and figure, made from the files that its rule declares. Nothing is measured here."""
