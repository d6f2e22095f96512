import math


def plain_probability(margin):
    return 1 / (1 + math.exp(-margin))


def plain_loss(margin):
    return -math.log(plain_probability(margin))


def attempt(function, number):
    try:
        return "zero" if function(number) == 0 else "a number"
    except OverflowError:
        return "a crash"


print("margin  probability   loss")
for margin in [-4, -1, 0, 1, 4]:
    probability = plain_probability(margin)
    loss = plain_loss(margin)
    print(f"{margin:6} {probability:12.3f} {loss:6.3f}")

print("At a margin of 40 the loss should be 4e-18. It is", attempt(plain_loss, 40))
print("At a margin of -800 the loss should be 800. It is", attempt(plain_loss, -800))
