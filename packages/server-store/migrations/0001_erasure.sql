CREATE TABLE "junior_erasure_keys" (
	"epoch" integer PRIMARY KEY NOT NULL,
	"handle" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "junior_erasure_rolls" (
	"epoch" integer PRIMARY KEY NOT NULL,
	"position" bigint NOT NULL,
	"retired_at_ms" bigint,
	"erased_position" bigint
);
--> statement-breakpoint
CREATE TABLE "junior_erasure" (
	"singleton" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"epoch" integer DEFAULT 0 NOT NULL,
	"position" bigint DEFAULT 0 NOT NULL,
	"allocating" boolean DEFAULT false NOT NULL,
	"store_id" "bytea",
	"database_id" "bytea",
	"roll_seconds" integer,
	"window_seconds" integer,
	"running_ms" bigint DEFAULT 0 NOT NULL,
	"rolled_at_ms" bigint DEFAULT 0 NOT NULL,
	"ticked_at" timestamp (3) with time zone
);
--> statement-breakpoint
INSERT INTO "junior_erasure" DEFAULT VALUES;--> statement-breakpoint
INSERT INTO "junior_erasure_keys" VALUES (0, '');--> statement-breakpoint
ALTER TABLE "junior_accounts" ADD COLUMN "bare_generation" integer;--> statement-breakpoint
ALTER TABLE "junior_keys"."conversation_keys" ADD COLUMN "epoch" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "junior_keys"."conversation_keys" ADD COLUMN "key_hash" "bytea";--> statement-breakpoint
ALTER TABLE "junior_conversations" ADD COLUMN "began_bare" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "junior_audit_head" ADD COLUMN "deletions_end" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "junior_audit_head" ADD COLUMN "shares_clock" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "junior_audit_head" ADD COLUMN "leap_logged" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "junior_tombstones" ADD COLUMN "erasure_reach" text DEFAULT 'none' NOT NULL;--> statement-breakpoint
CREATE INDEX "junior_erasure_rolls_position" ON "junior_erasure_rolls" USING btree ("position");--> statement-breakpoint
ALTER TABLE "junior_keys"."conversation_keys" ADD CONSTRAINT "conversation_keys_epoch" FOREIGN KEY ("epoch") REFERENCES "public"."junior_erasure_keys"("epoch") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "conversation_keys_by_epoch" ON "junior_keys"."conversation_keys" USING btree ("epoch");--> statement-breakpoint
CREATE INDEX "junior_tombstones_account" ON "junior_tombstones" USING btree ("account_id","position");--> statement-breakpoint
ALTER TABLE "junior_keys"."conversation_keys" ADD CONSTRAINT "conversation_keys_erasable" CHECK (epoch = 0 or (key_hash is not null and octet_length(sealed) = 112));