-- Looks at deliveries that the broker should have dead-lettered by now, and forgets those that it has.
-- Arguments: how late one must be to count as stalled, how many of the oldest to skip, most to look at
-- Returns:   {how many were looked at, {{queue, 'dead' | 'delayed', milliseconds overdue}, ...}}
-- include: redis/record
-- include: inbox/delivery
local grace, skip, count = take(3)
local entries = redis.call('ZRANGEBYSCORE', keys.awaited, '-inf', now, 'WITHSCORES', 'LIMIT', skip, count)
local waiting = {}
for i = 1, #entries, 2 do
  local record, queue = unpack(cjson.decode(entries[i]))
  local d = loadFrom(prefix .. record, queue, true)
  local arrived = d.owner ~= '' or (d.state ~= 'dead' and d.state ~= 'delayed')
    or redis.call('HEXISTS', d.record, 'l:' .. queue) == 1
  local late = now - entries[i + 1]
  -- One that was purged never arrives, and must not be reported for ever.
  if arrived or late > grace + retention then
    redis.call('ZREM', keys.awaited, entries[i])
  else
    waiting[#waiting + 1] = { queue, d.state, late }
  end
end
return { #entries / 2, waiting }
