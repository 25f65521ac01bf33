-- Returns: {Redis's time, the tallies of the hour before this one, those of this one}
local hour = math.floor(now / 3600000)
return { now, redis.call('HGETALL', keys.tally(hour - 1)), redis.call('HGETALL', keys.tally(hour)) }
