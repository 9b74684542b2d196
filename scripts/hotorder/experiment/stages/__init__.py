"""The stages that every suite goes through: build, profile, estimate, score and summarize."""
