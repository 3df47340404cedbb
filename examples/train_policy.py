"""Train a linear Junipoak policy by REINFORCE against random play, measure it, and save it.

    python examples/train_policy.py policy.npz

`as_bot(LinearPolicy.load("policy.npz"))`, both from cardhall.rl, is then a bot for any server.
"""

from argparse import ArgumentParser

import numpy as np
from numpy.typing import NDArray

from cardhall import rl
from cardhall.rl.environment import CardGameEnv

GAME = "junipoak"
BATCH = 50
STEP = 0.3


def play(env: CardGameEnv, policy: rl.Policy, seat: int, random: np.random.Generator) -> float:
    """Play one game against random actions, and return the policy's reward."""
    env.reset()
    own = env.possible_agents[seat]
    while not env.terminations[own]:
        seen = env.observe(env.agent_selection)
        (allowed,) = seen["action_mask"].nonzero()
        if len(allowed) == 1:
            env.step(allowed[0])
        elif env.agent_selection == own:
            env.step(policy(seen["observation"], seen["action_mask"]))
        else:
            env.step(random.choice(allowed))
    return env.rewards[own]


def train(rounds: int, random: np.random.Generator) -> rl.LinearPolicy:
    env = rl.env(GAME, seats=2, max_rounds=1)  # A reward each round, not only each game.
    env.reset(seed=int(random.integers(2**32)))
    seen = env.observe("seat_0")
    policy = rl.LinearPolicy(GAME, np.zeros((len(seen["action_mask"]), len(seen["observation"]))))
    slope: NDArray[np.float64] = np.zeros_like(policy.weights)  # Of the round's log-probability.

    def explore(observation: rl.Observation, mask: rl.Mask) -> int:
        probabilities = policy.probabilities(observation, mask)
        action = int(random.choice(len(mask), p=probabilities))
        slope[action] += observation
        slope[:] -= np.outer(probabilities, observation)
        return action

    for _ in range(rounds // BATCH):
        rewards, slopes = [], []
        for number in range(BATCH):
            slope[:] = 0
            rewards.append(play(env, explore, number % 2, random))
            slopes.append(slope.copy())
        gradient = np.tensordot(np.array(rewards) - np.mean(rewards), np.array(slopes), axes=1)
        policy.weights += STEP * gradient / (np.linalg.norm(gradient) + 1e-9)
    return policy


def measure(policy: rl.Policy, games: int, random: np.random.Generator) -> tuple[float, float]:
    """The share of whole games won, a tie counting half, and its 95% margin of error."""
    env = rl.env(GAME, seats=2)
    env.reset(seed=int(random.integers(2**32)))
    wins = [(play(env, policy, number % 2, random) + 1) / 2 for number in range(games)]
    return float(np.mean(wins)), float(1.96 * np.std(wins, ddof=1) / np.sqrt(games))


def main() -> None:
    parser = ArgumentParser(description="Train a small Junipoak policy and save it.")
    parser.add_argument("file", nargs="?", default="policy.npz", help="where to save it")
    parser.add_argument("--rounds", type=int, default=2000, help="rounds to learn from")
    parser.add_argument("--games", type=int, default=300, help="games to measure it by")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    random = np.random.default_rng(arguments.seed)
    policy = train(arguments.rounds, random)
    share, error = measure(policy, arguments.games, random)
    print(f"It won {share:.1%} ± {error:.1%} of {arguments.games} games against random actions.")
    policy.save(arguments.file)
    print(f"Saved as {arguments.file}")


if __name__ == "__main__":
    main()
