-- Arguments: key
-- Returns:   {fields, message}

local key = take(1)
return { redis.call('HGETALL', keys.letter(key)), redis.call('GET', keys.letterMessage(key)) }
