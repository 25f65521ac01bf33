-- Keeps track of the messages that a queue should have. `expected:<lane>` has each id, by the time from which the queue
-- has had it for sure. `reached:<tag>` has for each lane when the latest arrival was accepted.

-- include: redis/kept
-- include: order/gaps

local function countCopyBytes(change)
  gathered.copyBytes = gathered.copyBytes or { 'HINCRBY', keys.meta, 'copyBytes', 0 }
  gathered.copyBytes[4] = gathered.copyBytes[4] + change
end

-- A queue's token among a message's, and the others. Most messages of a call have the same.
local parsed = {}
local function parse(watch, queue)
  if not parsed[watch] or parsed[watch].queue ~= queue then
    local token = { queue = queue, others = '' }
    for lane, tag, kind in watch:gmatch(TOKEN) do
      if tag == tagOf(queue) then
        token.lane, token.tag, token.kind = lane, tag, kind
      else
        token.others = token.others .. lane .. kind
      end
    end
    parsed[watch] = token
  end
  return parsed[watch]
end

-- Gives a delivery its `lane` if its queue is watched, and `isGap` if its key's later messages wait for it.
local ID_STARTS = #keys.record('') + 1
local function readWatch(d)
  local token = d.watch and parse(d.watch, d.queue)
  if token and token.lane then
    d.lane, d.tag, d.isGap, d.id = token.lane, token.tag, token.kind == 'o' and d.line, d.record:sub(ID_STARTS)
  end
end

-- The queue has it from this time on.
local function expect(d, time)
  if d.lane and not d.inOutbox then
    redis.call('ZADD', keys.expected(d.lane), time, d.id)
    redis.call('HSETNX', keys.reached(d.tag), d.lane, 0)
    if not d.copy then
      redis.call('ZADD', keys.uncopied(d.tag), 0, d.id)
    end
  end
end

-- It is finished, or Redis has it as a dead letter or in its key's line.
local function expectNoLonger(d)
  if d.lane then
    gather('ZREM', keys.expected(d.lane), d.id)
    if not d.copy then
      gather('ZREM', keys.uncopied(d.tag), d.id)
    end
  end
end

local function noteArrival(d)
  if d.lane then
    gathered[d.lane] = gathered[d.lane] or { 'HSET', keys.reached(d.tag), d.lane }
    gathered[d.lane][4] = d.accepted
  end
end

-- Lets the later messages of its key go on.
local function fillGap(d)
  if d.isGap then
    d.watch = parse(d.watch, d.queue).others .. d.lane .. 'p'
    redis.call('HSET', d.record, 'watch', d.watch)
    closeGap(d.line, d.queue, d.id)
    d.isGap = false
  end
end

-- The copy goes with the last queue. The caller stores `watch`; once that is empty, `copy` means nothing.
local function stopWatching(d)
  fillGap(d)
  expectNoLonger(d)
  d.watch, d.lane = parse(d.watch, d.queue).others, nil
  if d.watch == '' and d.copy then
    local member = position(d.copy, d.id)
    local key = keys.keptMessage(member)
    countCopyBytes(0 - redis.call('STRLEN', key) - KEPT_OVERHEAD)
    gather('ZREM', keys.copies, member)
    if not (d.kept and redis.call('ZSCORE', keys.confirmed, member)) then
      gather('DEL', nil, key)
    end
  end
end

-- Takes the copy of a missing message out of the reach of all that would drop it, or with -1 puts it back.
local function pin(member, queue, change)
  local record = keys.record(member:sub(15))
  if change > 0 then
    redis.call('ZREM', keys.copies, member)
  end
  if redis.call('HINCRBY', record, 'pins', change) == 0 then
    redis.call('HDEL', record, 'pins')
    redis.call('ZADD', keys.copies, 0, member)
  end
  if redis.call('HINCRBY', keys.missing, queue, change) == 0 then
    redis.call('HDEL', keys.missing, queue)
  end
end
