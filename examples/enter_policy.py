"""Enter a trained policy in a tournament.

    python examples/train_policy.py policy.npz
    cardhall tournament --game junipoak --bots random,greedy --deals 50 \
        --command 'learner=python examples/enter_policy.py policy.npz'
"""

import sys

from cardhall.client import run_bot
from cardhall.rl import LinearPolicy, as_bot

policy = LinearPolicy.load(sys.argv[1] if len(sys.argv) > 1 else "policy.npz")
run_bot(as_bot(policy), forced_moves=True)
