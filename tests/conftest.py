import os
import signal

from hypothesis import HealthCheck, settings

# Numba reads this when it is first imported, here and in the commands that tests start.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

# A shell starts its background jobs with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("iku", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("iku")
