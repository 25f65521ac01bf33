-- The name of every key. docs/storage.md says what each holds.

local keys = {
  meta = prefix .. 'meta',
  due = prefix .. 'due',
  scheduled = prefix .. 'scheduled',
  pending = prefix .. 'pending',
  parked = prefix .. 'parked',
  correlations = prefix .. 'correlations',
  correlationChecks = prefix .. 'correlation-checks',
  dead = prefix .. 'dead',
  deadBy = prefix .. 'dead-by',
  awaited = prefix .. 'awaited',
  paused = prefix .. 'paused',
  replays = prefix .. 'replays',
  runningReplays = prefix .. 'running-replays',
  discards = prefix .. 'discards',
  runningJobs = prefix .. 'running-jobs',
  confirmed = prefix .. 'confirmed',
  traces = prefix .. 'traces',
  reports = prefix .. 'reports',
  blocked = prefix .. 'blocked',
  orderTotals = prefix .. 'order-totals',
  pointerChecks = prefix .. 'pointer-checks',
  instances = prefix .. 'instances',
  roomless = prefix .. 'roomless',
  copies = prefix .. 'copies',
  missing = prefix .. 'missing',
  routes = prefix .. 'routes',
  consumers = prefix .. 'consumers',
}

function keys.record(id) return prefix .. 'm:' .. id end
function keys.message(id) return prefix .. 'b:' .. id end
function keys.foreignRecord(fingerprint) return prefix .. 'f:' .. fingerprint end
function keys.letter(key) return prefix .. 'l:' .. key end
function keys.letterMessage(key) return prefix .. 'lb:' .. key end
function keys.replay(id) return prefix .. 'r:' .. id end
function keys.jobCounts(id) return prefix .. 'rc:' .. id end
function keys.keptMessage(at) return prefix .. 'c:' .. at end
function keys.trace(fingerprint) return prefix .. 'ft:' .. fingerprint end
function keys.letterTrace(key) return prefix .. 'lt:' .. key end
function keys.letterTrail(key) return prefix .. 'lo:' .. key end
function keys.pace(queue) return prefix .. 'pace:' .. queue end
function keys.tally(hour) return prefix .. 't:' .. hour end
function keys.sendLine(line) return prefix .. 'o:' .. line end
function keys.queueLine(line, queue) return prefix .. 'q:' .. line .. ':' .. queue end
function keys.waiting(fingerprint) return prefix .. 'w:' .. fingerprint end
function keys.turns(queue) return prefix .. 'turns:' .. queue end
function keys.block(name) return prefix .. 'k:' .. name end
function keys.expected(lane) return prefix .. 'expected:' .. lane end
function keys.reached(tag) return prefix .. 'reached:' .. tag end
function keys.uncopied(tag) return prefix .. 'uncopied:' .. tag end
function keys.lost(tag) return prefix .. 'lost:' .. tag end
function keys.gaps(line, tag) return prefix .. 'gaps:' .. line .. ':' .. tag end

-- A member of a list. All have the score 0, so they sort by this text: by time, then by name.
-- A time in milliseconds has 13 digits until the year 2286.
local function position(time, name)
  return time .. ':' .. name
end
