package prove

var turns = Proof{
	Name:       "turns",
	Claim:      "A request changes its log only as the log's opinion says, and in the order that the opinion supposes.",
	NotCovered: "That the queue gives each turn the plan of the request that was looked at. Room in the data path, and the order of gets and puts.",
	depth:      16,
	bugs: []bug{{
		"objection_ignored", "A request has its turn although its log objects.", "opinions_are_heeded",
		"aa_commit", "going_o && !opinion_i[`AA_OPINION_OBJECTS]", "going_o",
	}, {
		"follower_goes_on", "The request behind a dropped record keeps its opinion.", "turns_keep_their_order",
		"aa_commit", " && !opinion_i[`AA_OPINION_UPSETS]", "",
	}},
}

var logSetup = Proof{
	Name:  "log_setup",
	Claim: "A log is enabled only with a ring of a legal size that ends below 2^haw, and that ring does not move while it is enabled.",
	NotCovered: "aa_log_level and aa_log_flags, which carry the ring's answers back. " +
		"That a log is disabled only when its writes have finished rests on the pause, which no proof covers. Nor does any cover notify words or interrupts.",
	depth: 100,
	bugs: []bug{{
		"base_not_locked", "BASE can be written while the log is enabled.", "ring_is_locked",
		"aa_log_port", "stores && !locked_q", "stores",
	}, {
		"ring_may_end_too_high", "A ring is enabled although it would end above 2^haw.", "ring_is_sound",
		"aa_log_setup", " && !too_high_q", "",
	}},
}

var ring = Proof{
	Name:       "ring",
	Claim:      "No doorbell value takes HEAD backwards or past TAIL, and TAIL moves only over retired records.",
	NotCovered: "It is about aa_log_ring alone; `claims` says where records go.",
	depth:      16,
	bugs: []bug{{
		"head_past_tail", "A HEAD beyond TAIL is taken.", "head_stays_in_range",
		"aa_log_ring", " && !to_tail[COUNT_BITS-1]", "",
	}, {
		"other_logs_tail", "A log's words are not read from RAM when it is opened.", "tail_follows_retirement",
		"aa_log_word", "!blank_i && log_i != log_q", "1'b0",
	}},
}

var claims = Proof{
	Name:       "claims",
	Claim:      "A log places no record outside its ring or over unconsumed bytes, and a flush that does not park is never done early.",
	NotCovered: "It ends at the place that a record is given; `writer` takes it from there. SEQ and DROPPED.",
	depth:      16,
	bugs: []bug{{
		"one_unit_too_many", "A record fits although it is 32 bytes too long.", "no_overwrite",
		"aa_log_fit", "> 9'd256", "> 9'd257",
	}, {
		"records_ahead_forgotten", "A record is taken to fit without the one just before it.", "no_overwrite",
		"aa_log_fit", "{1'b0, units2_q} + {1'b0, units4_q}", "{1'b0, units4_q}",
	}, {
		"no_wrap", "A record runs on past the ring's last page.", "record_is_in_ring",
		"aa_log_claim", "ring_page == page_mask_q ? base_q : after", "after",
	}},
}

var flush = Proof{
	Name:  "flush",
	Claim: "A parked flush is never done before the handler has consumed all that was claimed at its turn.",
	NotCovered: "The other statuses, DROPPED, and the way from the logs' answer to tx_cpl. `claims` gives the mark. " +
		"HEAD and the mark are compared modulo 2^32, which is right because `claims` keeps them within a ring of each other.",
	depth: 12,
	bugs: []bug{{
		"any_head_releases", "Any move of HEAD releases a parked flush.", "parked_never_done_early",
		"aa_slot", "(consumed_q && reached_q)", "consumed_q",
	}, {
		"other_log_releases", "The HEAD of another log releases it.", "parked_never_done_early",
		"aa_slot", "on_log_q && (disabled_q", "(disabled_q",
	}, {
		"wrap_ignored", "HEAD is compared with the mark as if counts never wrapped.", "parked_never_done_early",
		"aa_slot", "!past_mark[`AA_COUNT_BITS-1]", "event_i[`AA_LOG_EVENT_COUNT] >= mark_q",
	}},
}

var answers = Proof{
	Name:  "answers",
	Claim: "The reply to an asked get is read only from its own record, and never after those bytes were claimed again.",
	NotCovered: "It ends at the place and length that the data path is given. That aa_extent makes the record long enough, the bursts, " +
		"the way to tx_cpl and the gets that fail are left to simulation. The pause is assumed, and `claims` says where a record lies.",
	depth: 28,
	bugs: []bug{{
		"bytes_not_held", "A turn claims the bytes of a reply that is being read.", "never_after_reclaimed",
		"aa_asked_slot", "(owed_o && !aborted_o) || reading_q;", "(owed_o && !aborted_o);",
	}, {
		"header_is_read", "A reply is read from the start of its record's header.", "read_from_own_record",
		"aa_asked", "place_i[`AA_PLACE_OFFSET]} + 8'd1", "place_i[`AA_PLACE_OFFSET]}",
	}},
}
