//! These need the server and the variables that tests/clients/test_libraries.py sets up.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::time::Duration;

use cardhall::v1::{self, ErrorReason, MatchStatus, Seating};
use cardhall::{Client, Code, Config, Responses, Retry};
use futures_util::TryStreamExt;
use futures_util::future::{ready, try_join_all};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

const GAME: &str = "joker-poker";
const SOUND: u8 = 0;
const KILLED: u8 = 1;
const FROZEN: u8 = 2;
const LOSING_ANSWERS: u8 = 3;

fn connect() -> Client {
    std::env::var("CARDHALL_SERVER").expect("needs a server, which `make test` starts");
    Client::new(Config::from_env().unwrap()).unwrap()
}

async fn all<T>(items: Responses<T>) -> Vec<T> {
    items.try_collect().await.unwrap()
}

fn seeded(seating: [Seating; 2]) -> v1::CreateMatchRequest {
    let options = v1::JokerPokerOptions { max_rolls: Some(10), ..Default::default() };
    v1::CreateMatchRequest {
        game_id: GAME.into(),
        seating: seating.into(),
        options: Some(v1::GameOptions { game: Some(v1::game_options::Game::JokerPoker(options)) }),
        seed: Some("rust".into()),
        labels: [("run".into(), rand::random::<u64>().to_string())].into(),
        ..Default::default()
    }
}

/// Another address for the server, which to a client is a server on the same database.
async fn proxy() -> (String, Arc<AtomicU8>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, state) =
        (listener.local_addr().unwrap().to_string(), Arc::new(AtomicU8::new(SOUND)));
    let shared = state.clone();
    tokio::spawn(async move {
        loop {
            let (client, _) = listener.accept().await.unwrap();
            let server = TcpStream::connect(connect().address()).await.unwrap();
            tokio::spawn(forward(client, server, shared.clone()));
        }
    });
    (address, state)
}

async fn forward(
    mut client: TcpStream,
    mut server: TcpStream,
    state: Arc<AtomicU8>,
) -> std::io::Result<()> {
    let (mut request, mut answer) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    loop {
        let (bytes, sink, is_answer) = tokio::select! {
            size = client.read(&mut request) => (&request[..size?], &mut server, false),
            size = server.read(&mut answer) => (&answer[..size?], &mut client, true),
        };
        let has_token = bytes.windows(5).any(|it| it == b"owner");
        match state.load(SeqCst) {
            _ if bytes.is_empty() => return Ok(()),
            KILLED => return Ok(()),
            LOSING_ANSWERS if is_answer && has_token => return Ok(()),
            FROZEN => {}
            _ => sink.write_all(bytes).await?,
        }
    }
}

#[tokio::test]
async fn play_goes_on_through_failing_servers_and_repeats_nothing() {
    let proxies = [proxy().await, proxy().await, proxy().await, proxy().await];
    // A client that waited between servers, or for a call's own deadline, would never finish.
    let hour = Duration::from_secs(3600);
    let retry =
        Retry { first_delay: hour, longest_delay: hour, timeout: hour, ..Default::default() };
    let address = proxies.each_ref().map(|(address, _)| address.as_str()).join(", ");
    let client = Client::new(Config { address, retry, ..Config::from_env().unwrap() }).unwrap();

    proxies[0].1.store(LOSING_ANSWERS, SeqCst);
    let request = seeded([Seating::open(), Seating::bot("greedy")]);
    let filter = v1::MatchFilter { labels: request.labels.clone(), ..Default::default() };
    let created = client.call(request).await.unwrap().r#match.unwrap();
    assert_eq!(client.address(), proxies[1].0);
    assert_eq!(all(client.list_matches(filter.clone())).await.len(), 1);
    let seat = client.join_match(&created.invitation_code, Default::default()).await.unwrap();

    let (turns, events) = (Cell::new(0), Cell::new(0));
    let bot = async |turn: &v1::Update| {
        for event in &turn.events {
            assert_eq!(event.sequence, events.replace(events.get() + 1) + 1);
        }
        assert_eq!((turn.game_id.as_str(), turn.options.is_some()), (GAME, true));
        match turns.replace(turns.get() + 1) {
            0 => proxies[1].1.store(KILLED, SeqCst),
            2 => proxies[2].1.store(FROZEN, SeqCst),
            _ => {}
        }
        turn.legal_moves[0].r#move.clone().unwrap()
    };
    assert_eq!(client.play(bot, &seat.token).await.unwrap().status(), MatchStatus::Finished);
    assert_eq!(client.address(), proxies[3].0);
    let log = client.get_log(&created.owner_token).await.unwrap();
    assert_eq!(all(client.export_logs(filter)).await, [log]);
}

#[tokio::test]
async fn a_refusal_has_its_code_reason_and_parameters() {
    let client = connect();
    let created =
        client.create_match(GAME, [Seating::player("a"), Seating::player("b")]).await.unwrap();
    let early = v1::Update { move_number: Some(7), ..Default::default() };
    let error = client.submit(&created.seats[0].token, &early, 0).await.unwrap_err();
    assert_eq!((error.code, error.known_reason()), (Code::Aborted, ErrorReason::StaleMove));
    assert_eq!(error.parameters["move_number"], "0");
    assert_eq!(client.get_log("seat.…").await.unwrap_err().reason, "BAD_CREDENTIALS");
    let error = client.watch_many(["absent"], Default::default()).try_next().await.unwrap_err();
    assert_eq!((error.code, error.known_reason()), (Code::NotFound, ErrorReason::UnknownMatch));
}

#[tokio::test]
async fn hints_forfeits_rematches_and_the_feed() {
    let client = connect();
    let cursor = all(client.read_feed("")).await.pop().unwrap_or_default().cursor;
    let rules = v1::TableRules { hints: true, ..Default::default() };
    let request = seeded([Seating::player("a"), Seating::player("b")]);
    let request = v1::CreateMatchRequest { table_rules: Some(rules), ..request };
    let created = client.call(request).await.unwrap().r#match.unwrap();
    let (id, owner, seats) = (&created.match_id, &created.owner_token, &created.seats);
    assert_eq!(client.get_seat_token(owner, 1).await.unwrap(), seats[1]);
    let to_act = client.get_match(id).await.unwrap().seat_to_act() as usize;
    assert!(client.get_hint(&seats[to_act].token, "greedy").await.unwrap().r#move.is_some());

    client.forfeit_seat(owner, 0).await.unwrap();
    let changes = client.watch_feed(&cursor).map_ok(|item| item.r#match.unwrap());
    let ended = changes.try_filter(|it| ready(it.match_id == *id)).try_next().await.unwrap();
    assert_eq!(ended.unwrap().outcome.unwrap().ranks, [2, 1]);
    client.rematch(owner).await.unwrap();
    let again = client.rematch(&seats[1].token).await.unwrap().seat.unwrap();
    client.rematch(&seats[0].token).await.unwrap();
    assert_eq!(all(client.watch_rematch(id)).await[0].offered_by, Some(1));
    client.resign(&again.token).await.unwrap();
    let updates = all(client.watch_many([id, &again.token], Default::default())).await;
    assert_eq!(updates.iter().filter(|it| it.outcome.is_some()).count(), 2);
}

#[tokio::test]
async fn a_quick_match_can_be_cancelled_or_waited_for() {
    let client = connect();
    let (game_id, pool) = (GAME.into(), "rust".into());
    let request = v1::QuickMatchRequest { game_id, pool, no_bots: true, ..Default::default() };
    let leaver = client.quick_match(request.clone()).await.unwrap();
    client.cancel_quick_match(&leaver.token).await.unwrap();
    let first = client.quick_match(request.clone()).await.unwrap();
    assert_eq!(client.get_match(&first.token).await.unwrap().status(), MatchStatus::Waiting);
    client.quick_match(request).await.unwrap();
    assert_eq!(client.wait_for_start(&first.token).await.unwrap(), first);
}

#[tokio::test]
async fn wrong_addresses_are_named() {
    let (address, state) = proxy().await;
    state.store(KILLED, SeqCst);
    let retry = Retry { first_contact: Duration::ZERO, ..Default::default() };
    let client =
        Client::new(Config { address: address.clone(), retry, ..Default::default() }).unwrap();
    let error = client.get_match("any").await.unwrap_err();
    assert!(error.message.starts_with(&format!("no answer from a server at {address}")), "{error}");
    for address in [" , ", "http://127.0.0.1:1"] {
        assert!(Client::new(Config { address: address.into(), ..Default::default() }).is_err());
    }
}

#[tokio::test]
async fn a_plug_in_game_takes_options_by_name() {
    let (client, bot) = (connect(), Seating::bot("random"));
    let create = |options| {
        client.call(v1::CreateMatchRequest {
            game_id: "hearts".into(),
            seating: vec![Seating::player("a"), bot.clone(), bot.clone(), bot.clone()],
            options: Some(options),
            seed: Some("rust".into()),
            ..Default::default()
        })
    };
    let options = v1::GameOptions::by_name([("target", 1.into()), ("passing", "nowhere".into())]);
    let created = create(options).await.unwrap().r#match.unwrap();
    client.play(async |_| 0, &created.seats[0].token).await.unwrap();
    assert_eq!(client.get_match(&created.match_id).await.unwrap().move_number(), 52);
    let error = create(v1::GameOptions::by_name([("absent", true.into())])).await.unwrap_err();
    assert_eq!(error.known_reason(), ErrorReason::BadOption);
}

#[tokio::test]
async fn a_ladders_entrant_practises_and_reads_the_ratings() {
    let (client, token) = (connect(), std::env::var("CARDHALL_TOKEN").unwrap());
    let seats = client.start_practice(&token, &["random"]).await.unwrap();
    let outcome = client.play(async |_| 0, &seats[0].token).await.unwrap();
    assert_eq!(outcome.status(), MatchStatus::Finished);
    let versions = client.rating_history(&token).await.unwrap();
    assert_eq!((versions.len(), versions[0].history.is_empty()), (2, false));
}

#[tokio::test]
async fn seats_share_one_stream_where_none_holds_up_another() {
    let (client, mut tokens) = (connect(), Vec::new());
    for _ in 0..6 {
        let request = seeded([Seating::player("a"), Seating::bot("greedy")]);
        tokens.push(client.call(request).await.unwrap().r#match.unwrap().seats.remove(0).token);
    }
    let described = client.with_descriptions();
    let checking = async |turn: &v1::Update| {
        assert!(turn.view.as_ref().unwrap().description.is_some());
        0
    };
    let slow_and_wrong = async |turn: &v1::Update| {
        assert!(turn.view.as_ref().unwrap().description.is_none());
        try_join_all(tokens[2..].iter().map(|it| described.play(checking, it))).await.unwrap();
        999
    };
    let error = client.play(slow_and_wrong, &tokens[0]).await.unwrap_err();
    assert_eq!(error.known_reason(), ErrorReason::IllegalMove);
    // Spawning needs a future that can move between threads.
    let last = tokens.remove(1);
    tokio::spawn(async move { client.play(first_move, &last).await }).await.unwrap().unwrap();
}

async fn first_move(_: &v1::Update) -> usize {
    0
}

#[tokio::test]
async fn a_bot_that_has_fallen_behind_skips_the_turns_that_are_over() {
    let (client, asked) = (connect(), Cell::new(0));
    let request = seeded([Seating::player("a"), Seating::bot("greedy")]);
    let token = client.call(request).await.unwrap().r#match.unwrap().seats.remove(0).token;
    let overtaken = async |_: &v1::Update| {
        asked.set(asked.get() + 1);
        client.play(first_move, &token).await.unwrap();
        0
    };
    client.play(overtaken, &token).await.unwrap();
    assert!(asked.get() <= 2); // The outcome may still be on its way behind the last turn.
}

#[tokio::test]
async fn a_range_is_answered_with_a_number() {
    let (client, bids) = (connect().with_descriptions(), RefCell::new(Vec::new()));
    let seating = [Seating::player("a"), Seating::bot("random"), Seating::bot("random")];
    let created = client.create_match("drill", seating).await.unwrap();
    let bidding = async |turn: &v1::Update| {
        let labels = turn.events.iter().filter_map(|event| match event.kind.clone()? {
            v1::event::Kind::MoveMade(made) => Some(made.r#move?.description?.label),
            _ => None,
        });
        bids.borrow_mut().extend(labels.filter(|label| label.starts_with("bid")));
        let first = &turn.legal_moves[0];
        if bids.borrow().is_empty() { first.with_number(57) } else { first.clone() }
    };
    client.play(bidding, &created.seats[0].token).await.unwrap();
    assert_eq!(bids.take(), ["bid 57", "bid 4", "bid 4"]);
}
