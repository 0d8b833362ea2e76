// Uses units of a quota, on generated stubs: consume TENANT DIMENSION QUANTITY.
// It reads QUOTUM_ADDRESS and QUOTUM_API_KEY, and exits with 2 after a denial.
package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	quotumv1 "example.com/app/gen/quotum/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	attempts       = 5
	attemptTimeout = 2 * time.Second
)

func main() {
	log.SetFlags(0)
	address, apiKey := os.Getenv("QUOTUM_ADDRESS"), os.Getenv("QUOTUM_API_KEY")
	if len(os.Args) != 4 || address == "" {
		log.Fatal("Set QUOTUM_ADDRESS and QUOTUM_API_KEY, and give TENANT DIMENSION QUANTITY.")
	}
	quantity, err := strconv.ParseInt(os.Args[3], 10, 64)
	if err != nil {
		log.Fatalf("The quantity must be a whole number, not %q.", os.Args[3])
	}

	// In production, use grpc.WithTransportCredentials.
	connection, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()
	client := quotumv1.NewEntitlementServiceClient(connection)
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+apiKey)

	decision, err := consume(ctx, client, &quotumv1.CheckAndConsumeRequest{
		TenantId:       os.Args[1],
		IdempotencyKey: newKey(),
		Items:          []*quotumv1.Item{{Dimension: os.Args[2], Quantity: quantity}},
	})
	if err != nil {
		log.Fatalf("%s: %s", reason(err), status.Convert(err).Message())
	}
	// A denial is an answer, not an error.
	if !decision.Allowed {
		fmt.Println("denied:", decision.DenialReason)
		os.Exit(2)
	}
	fmt.Println("allowed, used:", decision.Quotas[0].Used)
}

// consume asks again while no answer comes. The key stays the same, so the use counts once.
func consume(
	ctx context.Context,
	client quotumv1.EntitlementServiceClient,
	request *quotumv1.CheckAndConsumeRequest,
) (*quotumv1.CheckAndConsumeResponse, error) {
	for attempt := 1; ; attempt++ {
		limited, cancel := context.WithTimeout(ctx, attemptTimeout)
		decision, err := client.CheckAndConsume(limited, request, grpc.WaitForReady(true))
		cancel()
		code := status.Code(err)
		if attempt == attempts || (code != codes.Unavailable && code != codes.DeadlineExceeded) {
			return decision, err
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
	}
}

// reason is the stable name of an error. One that did not come from Quotum has only a code.
func reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.Reason
		}
	}
	return status.Code(err).String()
}

func newKey() string {
	key := make([]byte, 16)
	if _, err := rand.Read(key); err != nil {
		log.Fatal(err)
	}
	return hex.EncodeToString(key)
}
