-- What one queue has made of a message: the field d:<queue> of its record, which reads
-- "state attempts generation [mark owner expires]". Values over 64 bytes would double the record's size.
--   state  new | waiting (in its key's line) | requeued | delayed | replayed | dead | handled | discarded
--          | rejected (gone to an adopted queue's own dead-letter exchange, from where it may come back)
--          | lost (missing, with no copy)
--   mark   suspect: a lease on it lapsed; alone: it is running, as the only suspect on its instance;
--          unwatched: it died in a queue that Waybill does not consume; repeat: its listener's database had it as handled;
--          missing: it is dead or discarded because its queue no longer had it

-- include: missing/watch
-- include: missing/false-alarm

local FINISHED = { handled = true, discarded = true }
local ENDED = { handled = true, discarded = true, rejected = true, lost = true }

-- Reads all that a move needs of the record in one command. `events` is the count as it was then.
local function loadFrom(record, queue, hasId)
  local stamp, digest, text, events, open, awaited, inOutbox, line, watch, copy, kept, accepted, job = unpack(redis.call(
    'HMGET', record, 'stamp', 'digest', 'd:' .. queue, 'events', 'open', 'awaited', 'since', 'line',
    'watch', 'copy', 'kept', 'accepted', 'j:' .. queue))
  local state, attempts, generation, mark, owner, expires =
    (text or 'new 0 0'):match('^(%a+) (%d+) (%d+) ?(%a*) ?(%S*) ?(%d*)$')
  local d = {
    record = record, queue = queue, hasId = hasId, stored = text, wasOpen = text and not ENDED[state],
    state = state, attempts = tonumber(attempts), generation = tonumber(generation),
    mark = mark, owner = owner, expires = tonumber(expires) or 0,
    events = events, open = open, awaited = awaited, inOutbox = inOutbox, line = line,
    watch = watch, copy = copy, kept = kept, accepted = accepted, job = job, wasLost = state == 'lost',
    missingLetter = mark == 'missing' and redis.call('HGET', record, 'l:' .. queue),
  }
  readWatch(d)
  return d, stamp, digest
end

-- Every item of a script on deliveries starts with these five. Waybill's own message counts in its own record.
-- Any other, also a changed copy that still has the stamp, has a record for its fingerprint.
local function load(id, stamp, digest, fingerprint, queue)
  if stamp ~= '' then
    local own, ownStamp, ownDigest = loadFrom(keys.record(id), queue, id ~= '')
    if ownStamp == stamp and ownDigest == digest then
      own.isOwn = true
      return own
    end
  end
  return (loadFrom(keys.foreignRecord(fingerprint), queue, id ~= ''))
end

-- Keeps the record while any queue has work left. Messages with no id share a record and nothing
-- tells when the last is done, so theirs always expires.
local function retain(d, open)
  if not d.hasId then
    redis.call('PEXPIRE', d.record, retention)
  elseif open and not d.wasOpen then
    d.open = redis.call('HINCRBY', d.record, 'open', '1')
    redis.call('PERSIST', d.record)
  elseif d.wasOpen and not open then
    d.open, d.awaited = (d.open or 0) - 1, (d.awaited or 0) - (ENDED[d.state] and 1 or 0)
    redis.call('HDEL', d.record, 'open', 'awaited')
    if d.awaited > 0 then
      redis.call('HSET', d.record, 'awaited', d.awaited)
    end
    if d.open > 0 then
      redis.call('HSET', d.record, 'open', d.open)
    elseif not d.inOutbox then
      expire(d.record, d.awaited > 0 or (d.watch or '') ~= '', d.line)
    end
  end
  d.wasOpen = open
end

-- Further arguments are further fields of the record, with their values.
local function save(d, ...)
  local lease = d.owner ~= '' and string.format(' %s %s %d', d.mark, d.owner, d.expires)
    or d.mark ~= '' and ' ' .. d.mark or ''
  local text = string.format('%s %d %d%s', d.state, d.attempts, d.generation, lease)
  endAlarm(d)
  if d.lane and ENDED[d.state] then
    stopWatching(d)
    redis.call('HSET', d.record, 'd:' .. d.queue, text, 'watch', d.watch, ...)
  else
    redis.call('HSET', d.record, 'd:' .. d.queue, text, ...)
  end
  if d.isGap then
    showGap(d.line, d.queue)
  end
  retain(d, not ENDED[d.state])
end

local function forget(d)
  redis.call('HDEL', d.record, 'd:' .. d.queue, 'e:' .. d.queue, 'l:' .. d.queue)
  retain(d, false)
end

-- Gives a fresh budget. The replay, its delivery and its next death race; the first to come does it.
local function enterGeneration(d, generation)
  if generation > d.generation then
    d.state, d.attempts, d.generation, d.mark = 'replayed', 0, generation, d.mark == 'missing' and '' or d.mark
    redis.call('HDEL', d.record, 'l:' .. d.queue)
    addEvent(d.record, 'replayed', false, d.queue)
  end
end
