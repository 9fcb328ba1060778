"""Arrays in, frozen results out. Players are integers, and strengths are natural logs."""
