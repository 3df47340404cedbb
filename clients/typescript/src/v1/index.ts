// The Cardhall protocol. Generated from proto/: do not edit.

export * from "./admin_service_pb.js";
export * from "./description_pb.js";
export * from "./error_pb.js";
export * from "./event_pb.js";
export * from "./feed_service_pb.js";
export * from "./five_crowns_junior_pb.js";
export * from "./five_crowns_melds_pb.js";
export * from "./game_pb.js";
export * from "./game_service_pb.js";
export * from "./joker_poker_pb.js";
export * from "./junipoak_pb.js";
export * from "./log_pb.js";
export * from "./log_service_pb.js";
export * from "./match_pb.js";
export * from "./match_service_pb.js";
export * from "./place_pb.js";
export * from "./tournament_service_pb.js";
