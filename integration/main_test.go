// Package integration tests the real binary on real mounts. It needs /dev/fuse
// and the programs that `make test` installs.
package integration

import (
	"testing"

	"allfs/integration/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
