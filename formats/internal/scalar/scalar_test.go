package scalar

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestTimestampsAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	first, last := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	for i := range 100_000 {
		seconds, nanos, digits := first+random.Int64N(last-first), random.Int64N(1e9), 3+i%3*3
		want := time.Unix(seconds, nanos).UTC().Format("2006-01-02T15:04:05." + strings.Repeat("0", digits) + "Z")
		if got := AppendTimestamp(nil, seconds, nanos, digits, true); string(got) != want {
			t.Fatalf("%d s, %d ns: got %s, want %s", seconds, nanos, got, want)
		}
	}
}

func TestDecimalsAgreeWithPackageBig(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		stored := make([]byte, random.IntN(20))
		for i := range stored {
			stored[i] = []byte{0, 0xFF, 0x80, byte(random.Uint32())}[random.IntN(4)]
		}
		n := new(big.Int).SetBytes(stored)
		if len(stored) > 0 && stored[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
		scale := random.IntN(50)
		divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		want := "x" + new(big.Rat).SetFrac(n, divisor).FloatString(scale)
		if got := AppendDecimal([]byte("x"), stored, scale); string(got) != want {
			t.Fatalf("%x at scale %d: got %s, want %s", stored, scale, got, want)
		}
		if got := AppendDecimal64([]byte("x"), n.Int64(), scale); n.IsInt64() && string(got) != want {
			t.Fatalf("%d at scale %d: got %s, want %s", n, scale, got, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	for want, got := range map[string][]byte{
		// As java.time prints them.
		"+5881580-07-11":                 AppendDate(nil, math.MaxInt32),
		"-5877641-06-23":                 AppendDate(nil, math.MinInt32),
		"-0001-12-31":                    AppendDate(nil, -719529),
		"+292278994-08-17T07:12:55.807Z": AppendTimestamp(nil, math.MaxInt64/1000, 807e6, 3, true),
		"1969-12-31T23:59:59.999999":     AppendTimestamp(nil, -1, 999_999_000, 6, false),

		"24:00:00.000":  AppendTime(nil, 24*3600e9, 3),
		"100:00:00.000": AppendTime(nil, 100*3600e9, 3),
		"-00:00:00.001": AppendTime(nil, -1e6, 3),

		"-1500":                 AppendDecimal64(nil, -15, -2),
		"0":                     AppendDecimal64(nil, 0, -2),
		"-92233720368547758.08": AppendDecimal64(nil, math.MinInt64, 2),

		"30313233-3435-3637-3839-616263646566": AppendUUID(nil, []byte("0123456789abcdef")),

		"0.1":                AppendFloat(nil, float64(float32(0.1)), 32),
		"-0.0":               AppendFloat(nil, math.Copysign(0, -1), 64),
		"1e-07":              AppendFloat(nil, 1e-7, 64),
		"1e+16":              AppendFloat(nil, 1e16, 64),
		"1000000000000000.0": AppendFloat(nil, 1e15, 64),

		"1.0":                    AppendJavaFloat(nil, 1, 64),
		"0.001":                  AppendJavaFloat(nil, 1e-3, 64),
		"1.0E-4":                 AppendJavaFloat(nil, 1e-4, 64),
		"9999999.0":              AppendJavaFloat(nil, 9999999, 64),
		"-1.0E7":                 AppendJavaFloat(nil, -1e7, 64),
		"1.0E10":                 AppendJavaFloat(nil, 1e10, 32),
		"4.9E-324":               AppendJavaFloat(nil, math.SmallestNonzeroFloat64, 64),
		"1.4E-45":                AppendJavaFloat(nil, math.SmallestNonzeroFloat32, 32),
		"3.4028235E38":           AppendJavaFloat(nil, math.MaxFloat32, 32),
		"1.7976931348623157E308": AppendJavaFloat(nil, math.MaxFloat64, 64),
		"NaN":                    AppendJavaFloat(nil, math.NaN(), 64),
		"-Infinity":              AppendJavaFloat(nil, math.Inf(-1), 32),
	} {
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
