"""The program behind the corpus's flame graph by py-spy."""


def bubble(count: int) -> int:
    return sum(i * i for i in range(count))


def ferment() -> None:
    for _ in range(40):
        bubble(100000)


ferment()
bubble(2000000)
