"""Two of every process."""

import httpx2

from tests.faults.stack import installed
from tests.faults.traffic import Traffic
from tests.support.waiting import free_port


def test_two_apis_two_workers_and_two_beats_do_nothing_twice(tmp_path, postgres, redis):
    with installed(tmp_path, database_url=postgres.new_database(), redis_url=redis.url) as stack:
        # All six start together, on a database that has no tables yet.
        port = free_port()
        for command, *args in (["worker"], ["beat"], ["serve", "--port", port]):
            stack.start(command, *args, name=f"second {command}")
        stack.start_missing()
        stack.wait_until_served("second serve")
        first = stack.client()
        second = httpx2.Client(base_url=f"http://127.0.0.1:{port}/api/v1", headers=first.headers, trust_env=False)

        with Traffic(first, second) as traffic:
            traffic.flow(rounds=12)

        stack.assert_unharmed(traffic)
        logs = "".join(map(stack.log, stack.processes))
        assert logs.count("temporary password") == 1 and "Traceback" not in logs
