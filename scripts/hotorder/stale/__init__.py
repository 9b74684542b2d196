"""stale"""
