-- The name of every key, and what it holds. The prefix is <namespace>:{n}:, where n is the CRC-32 of a message's id, or of
-- its ordering key's line, modulo outbox.partitions. A line's name is a digest of the key and one of its exchange. Pauses,
-- reports and bulk jobs are in partition 0. Times are milliseconds on Redis's clock. A list is a sorted set of
-- <term><position>, so a cursor is a member. Format 1 lacks only the lines and pointers of ordering keys.
-- Java also writes `fence`, a string for WAIT and WAITAOF to ask about.

local keys = {
  -- Hash: the format, the partition count, and the bytes in the outbox, in dead letters, in `copies` and in `confirmed`.
  -- `owner` is the first deployment, and `secret` encrypts cursors. `rebuilds` counts exchanges that were made anew, and
  -- `rebuilt:<exchange>` has that count at its latest, or `under way <token>`. `binding:<JSON>` is when an instance last
  -- had that binding in its settings. `paused:<queue>` is why Waybill itself has paused one.
  meta = prefix .. 'meta',
  due = prefix .. 'due', -- sorted set: pending ids, by when they may next be claimed
  scheduled = prefix .. 'scheduled', -- this and the next two list the messages in that state
  pending = prefix .. 'pending',
  parked = prefix .. 'parked',
  correlations = prefix .. 'correlations', -- list: messages by correlation id, and by ordering key, the finished ones apart
  correlationChecks = prefix .. 'correlation-checks', -- sorted set: when to see whether each of those has expired
  dead = prefix .. 'dead', -- list: all dead letters
  deadBy = prefix .. 'dead-by', -- list: the same by queue, routing key and id
  awaited = prefix .. 'awaited', -- sorted set: deliveries that the broker is to dead-letter, by when it should have
  paused = prefix .. 'paused', -- set of queues
  replays = prefix .. 'replays', -- list of bulk jobs, like `discards`
  runningReplays = prefix .. 'running-replays', -- of format 1; moved into `running-jobs` at the connect
  discards = prefix .. 'discards',
  runningJobs = prefix .. 'running-jobs', -- sorted set
  confirmed = prefix .. 'confirmed', -- list: the messages that are kept for payload-retention
  traces = prefix .. 'traces', -- sorted set: the traces whose dead letters are still on the broker; at most 5,000
  reports = prefix .. 'reports', -- hash: what each instance holds of its queues and why, for 4 s
  blocked = prefix .. 'blocked', -- list: the lines that a parked or dead message blocks
  orderTotals = prefix .. 'order-totals', -- hash: the messages, bytes and blocked keys of each queue's lines
  -- Sorted set: when to see whether a pointer's record has expired. The first look is after 5 minutes, so the id of a
  -- refused message stays tied to its key for that long.
  pointerChecks = prefix .. 'pointer-checks',
  instances = prefix .. 'instances', -- sorted set: each running instance with its broker's addresses, for 6 s
  roomless = prefix .. 'roomless', -- sorted set: dead messages in lines that wait for room in the dead-letter store
  copies = prefix .. 'copies', -- list: the messages that are kept until their queues have finished
  missing = prefix .. 'missing', -- hash: each queue's count of missing messages
  routes = prefix .. 'routes', -- hash: the bindings of each consumed queue
  consumers = prefix .. 'consumers', -- hash: the consumers of each connection to one
}

-- Hash: a message's state, `d:<queue>` for each delivery, `x:<queue>` for where a rejected one went, `a:<queue>` for the
-- fingerprint of its latest run if it was sent again, and `t<n>` for each event. `awaited` counts the consumed queues that
-- have yet to finish, and `watch` names its lanes (missing/tokens.lua). It expires `retention` after all its work has
-- ended, or 30 days later if a queue never gets to it. Where a keyed message's record is not in its id's partition, that
-- has a pointer under this name, written first.
function keys.record(id) return prefix .. 'm:' .. id end
-- String: the message as MessageCodec writes it, until it is confirmed or discarded.
function keys.message(id) return prefix .. 'b:' .. id end
-- String: the same from its confirm, while `copies` or `confirmed` lists it, or a missing message's letter names it as `copy`.
function keys.keptMessage(at) return prefix .. 'c:' .. at end
-- Hash: the deliveries of another publisher's message, or of a run that an operator has started under a new stamp.
function keys.foreignRecord(fingerprint) return prefix .. 'f:' .. fingerprint end

-- A dead letter: a hash, its message, its trace, and for `retention` after it has left the store, a hash that names the
-- record with its outcome. `ft:` has a trace until its dead letter has come through the broker.
function keys.letter(key) return prefix .. 'l:' .. key end
function keys.letterMessage(key) return prefix .. 'lb:' .. key end
function keys.letterTrace(key) return prefix .. 'lt:' .. key end
function keys.letterTrail(key) return prefix .. 'lo:' .. key end
function keys.trace(fingerprint) return prefix .. 'ft:' .. fingerprint end

function keys.replay(id) return prefix .. 'r:' .. id end -- hash: a bulk job
function keys.jobCounts(id) return prefix .. 'rc:' .. id end -- hash: its counts in this partition
function keys.pace(queue) return prefix .. 'pace:' .. queue end -- string: the next free start under max-per-second
function keys.tally(hour) return prefix .. 't:' .. hour end -- hash: counts of events in steps of 10 s

-- Order by key. The two lines are Redis lists: of a key's ids in the outbox, and of its fingerprints at an ordered queue.
function keys.sendLine(line) return prefix .. 'o:' .. line end
function keys.queueLine(line, queue) return prefix .. 'q:' .. line .. ':' .. queue end
function keys.waiting(fingerprint) return prefix .. 'w:' .. fingerprint end -- hash: a message in the latter
function keys.turns(queue) return prefix .. 'turns:' .. queue end -- sorted set: each line's first, by when it may be taken
function keys.block(name) return prefix .. 'k:' .. name end -- hash: one of `blocked`
function keys.gaps(line, tag) return prefix .. 'gaps:' .. line .. ':' .. tag end -- sorted set: confirmed ids that have yet to join

-- Missing messages. A lane is one priority of a queue, and a tag stands for a queue.
function keys.expected(lane) return prefix .. 'expected:' .. lane end -- sorted set: the ids that it should have, by since when
function keys.reached(tag) return prefix .. 'reached:' .. tag end -- hash: when each lane's latest arrival was accepted
function keys.uncopied(tag) return prefix .. 'uncopied:' .. tag end -- sorted set: its ids that have no copy
function keys.lost(tag) return prefix .. 'lost:' .. tag end -- hash: its count of lost messages

-- A member of a list. All have the score 0, so they sort by this text: by time, then by name.
-- A time in milliseconds has 13 digits until the year 2286.
local function position(time, name)
  return time .. ':' .. name
end
