use cardhall::v1::{EnterTournamentRequest, Update};

// The server lists the legal moves, so a bot needs no rules. turn.view is what its seat can see.
async fn bot(turn: &Update) -> usize {
    rand::random_range(0..turn.legal_moves.len())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> cardhall::Result<()> {
    // The capacity is how many matches it plays at once, all on the clock. Use 1 if it thinks.
    let request = EnterTournamentRequest { capacity: 16, ..Default::default() };
    cardhall::run_bot(bot, request).await
}
