package prove

// Proofs describes every proof.
func Proofs() []Proof {
	proofs := []Proof{ring, writer, logSetup, turns, claims, retire, flush, answers, contextCache, iotlb, walkCache, walkSlots, pasidCache, pasidIOTLB, pasidWalkCache, interrupts, handshakes, stop}
	proofs = append(proofs, shellProofs...)
	for i := range proofs {
		proofs[i].describe()
	}
	return proofs
}

var writer = Proof{
	Name:  "writer",
	Claim: "A record's bursts stay in the place that it claimed, and it is reported written only when memory has answered them all.",
	NotCovered: "The beats that aa_stream makes, their data and their strobes. Other widths: at 512 bits, where a beat is wider than a record's alignment, " +
		"only simulation shows that the strobes spare the other half. The routing of responses by ID in aa_axi_write.",
	depth: 11,
	bugs: []bug{{
		"done_at_first_answer", "A job is done when its first burst is answered.", "done_only_when_answered",
		"aa_responses", "answered && closes", "answered",
	}, {
		"same_page_again", "A record that crosses a page goes on in the same one.", "bursts_stay_in_place",
		"aa_bursts", "? next_page_i : page_i", "? page_i : page_i",
	}},
}

var retire = Proof{
	Name:  "retire",
	Claim: "TAIL never passes an unacknowledged write: a record reaches its log only when its own write and its request's are answered, and as failed if memory failed it or its put.",
	NotCovered: "The claim also needs `writer`, for what an answer means, and `ring`, for what moves TAIL. " +
		"That aa_get reports reads and atomics in order is assumed, and so is what aa_turn orders. Fences and device interrupts.",
	depth: 12,
	bugs: []bug{{
		"record_not_awaited", "A request retires without waiting for its record.", "published_only_when_answered",
		"aa_retire", "awaited = {ticket[`AA_TICKET_PUBLISH],", "awaited = {1'b0,",
	}, {
		"put_not_awaited", "A put retires without waiting for memory.", "published_only_when_answered",
		"aa_retire", "&(known | ~awaited)", "&(known | ~awaited | 3'b001)",
	}, {
		"lost_put_published", "A record is published although memory failed its put.", "failure_is_reported",
		"aa_retire", "harmed[PUT] || harmed[RECORD]", "harmed[RECORD]",
	}},
}

var interrupts = Proof{
	Name:  "interrupts",
	Claim: "With IRE on, no request leaves as an interrupt unless its entry is present and admits its requester, or CFI lets its format pass.",
	NotCovered: "The logs' interrupts, which only disturb the lookups here; fault records; and that a command awaits the interrupts in flight. " +
		"The pause is assumed, and the decoding of IRTA and of descriptors is left to simulation.",
	depth: 34,
	bugs: []bug{{
		"absent_entry_used", "An entry is used without its P bit.", "entry_is_present",
		"aa_remap", "!entry[`AA_IRTE_P]", "1'b0",
	}, {
		"cached_entry_admits_all", "The requester is checked only when the entry is fetched.", "requester_is_admitted",
		"aa_remap", "check_q && !admitted", "check_q && fetched_q && !admitted",
	}, {
		"takes_the_logs_outcome", "A device's interrupt takes the outcome of a log's.", "requester_is_admitted",
		"aa_remap_device", "(running_q && !done_i)", "running_q",
	}},
}

var handshakes = Proof{
	Name:       "handshakes",
	Claim:      "On every output channel of the unit, valid and the payload hold steady until ready.",
	NotCovered: "That anything is ever offered or taken, the order of transfers, and the channels between modules.",
	depth:      22,
	bugs: []bug{{
		"stall_overwrites", "A transfer that arrives during a stall replaces the one on offer.", "memory_request_holds",
		"aa_arbiter", "if (vacant_q || (STREAMS != 0 && ready_i)) data_o <=", "data_o <=",
	}, {
		"read_overtakes_response", "A register read starts while the last one's data is on offer.", "register_response_holds",
		"aa_reg_port", "!arready_o && !rvalid_o;", "!arready_o;",
	}},
}

var stop = Proof{
	Name:  "stop",
	Claim: "Once a unit with parity has found a damaged word, nothing new leaves it but write beats without strobes, and no offer is withdrawn.",
	NotCovered: "That every block reports a damaged word before it can reach a port, the number of those beats, " +
		"posted_done and the register port.",
	depth: 8,
	bugs: []bug{{
		"stop_withdraws", "The stop withdraws the offers that were made.", "offers_hold",
		"aa_stop", "stopped_q ? stalled_q :", "stopped_q ? 0 :",
	}, {
		"strobes_leak", "The beats that finish a burst keep the unit's strobes.", "nothing_new_leaves",
		"aa_stop", "passes[W] ? inner_wstrb_i", "1'b1 ? inner_wstrb_i",
	}},
}
