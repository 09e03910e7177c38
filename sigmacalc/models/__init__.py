"""Exact discrete models. They share no graph logic with the kernel, so each can catch the other."""
