"""Whole jobs, put together from the packages before it for the commands and the API."""
