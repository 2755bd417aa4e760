from support import check_no_leak


def test_a_million_calls_leak_nothing():
    check_no_leak(40_000)  # A leak of 128 bytes in any one kind of call would show.
