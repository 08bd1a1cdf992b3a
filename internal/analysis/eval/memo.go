package eval

// Remember returns what compute gives for a key, which it works out once for each root.
// The key's type must be the caller's own, and the result must follow from the root's files alone.
func Remember[K comparable, V any](c *Config, key K, compute func() V) V {
	value, ok := c.memo.Load(key)
	if !ok {
		value, _ = c.memo.LoadOrStore(key, compute())
	}
	return value.(V)
}
