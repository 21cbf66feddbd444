"""Players that learn, and their files. Start with `learner`, then `preference` and `checkpoint`."""
