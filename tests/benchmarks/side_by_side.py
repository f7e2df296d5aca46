"""Times rivals in turns, so that a busy machine slows them alike."""

import time


def least_cpu_seconds(*rivals, rounds, calls=1, clock=time.process_time):
    """For each rival, the CPU time of one call in its best round. Other work on the machine can only add to it."""
    best = [float("inf")] * len(rivals)
    for _ in range(rounds):
        for place, rival in enumerate(rivals):
            start = clock()
            for _ in range(calls):
                rival()
            best[place] = min(best[place], (clock() - start) / calls)
    return best


def print_rows(rows):
    """Returns the exit code."""
    for what, target, figure, holds in rows:
        print(f"{'holds ' if holds else 'MISSED'}  {what}: {figure} (target: {target})")
    return 0 if all(holds for *_, holds in rows) else 1
