package cache

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/aakit/aakit/internal/fulldisk"
)

func TestABuildThatIgnoresAFailedWriteIsNotKept(t *testing.T) {
	fulldisk.Run(t, func(withRoom fulldisk.Limit) {
		const room = 1 << 20
		c, name := Cache{t.TempDir(), defaultLimit}, Name(".so")
		withRoom(room, func() {
			_, err := c.Open(t.Context(), name, func(_, path string) error {
				_ = os.WriteFile(path, make([]byte, 2*room), 0o666)
				return nil
			})
			if _, missing := c.Find(name); !errors.Is(err, syscall.EFBIG) || missing == nil {
				t.Errorf("the build gave %v, and finding it %v", err, missing)
			}
		})
	})
}
