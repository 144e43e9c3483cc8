"""Preloaded in a worker, so that an endless loop costs 1 s of CPU time and not 3 s."""

from coursework.checking import time_limit

time_limit.CPU_SECONDS = 1.0
