-- Arguments: key
-- Returns:   {fields, message, trace or nil}

-- include: redis/kept

local key = take(1)
return { redis.call('HGETALL', keys.letter(key)), redis.call('GET', letterMessageKey(key)), redis.call('GET', keys.letterTrace(key)) }
