ALTER TABLE "junior_conversation_events" ALTER "ciphertext" TYPE bytea, ALTER "ciphertext" SET STATISTICS 0, ALTER "ciphertext" SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE "junior_sign_ons" ALTER "sealed_device_code" TYPE bytea, ALTER "sealed_device_code" SET STATISTICS 0, ALTER "sealed_device_code" SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE "junior_keys"."conversation_keys" ALTER "sealed" TYPE bytea, ALTER "sealed" SET STATISTICS 0, ALTER "sealed" SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE "junior_keys"."device_names" ALTER "sealed" TYPE bytea, ALTER "sealed" SET STATISTICS 0, ALTER "sealed" SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE "junior_keys"."older_keys" ALTER "sealed" TYPE bytea, ALTER "sealed" SET STATISTICS 0, ALTER "sealed" SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE "junior_keys"."pairing_messages" ALTER "sealed" TYPE bytea, ALTER "sealed" SET STATISTICS 0, ALTER "sealed" SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE "junior_keys"."wraps" ALTER "wrap" TYPE bytea, ALTER "wrap" SET STATISTICS 0, ALTER "wrap" SET STORAGE EXTERNAL;
--> statement-breakpoint
DROP FUNCTION IF EXISTS junior_append;
--> statement-breakpoint
CREATE FUNCTION junior_append(
  _account bytea, _author bytea, _log_head bytea, _conversation bytea, _seq integer, _previous bytea,
  _history_version integer, _schema_version integer, _idempotency_key bytea, _type text, _payload text,
  _header bytea, _commitment bytea, _event_hash bytea, _signature bytea, _generation integer, _ciphertext bytea,
  _needs_lease boolean, _fence integer, _retention integer, _sealed_key bytea,
  _epoch integer DEFAULT 0, _key_hash bytea DEFAULT NULL,
  OUT outcome text, OUT at_seq integer, OUT at_hash bytea
) LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
  account junior_accounts;
  conversation junior_conversations;
  earlier record;
  stored_hash bytea;
  moment timestamptz;
BEGIN
  -- Shared with other appends, and held until commit: a rotation or a suspension comes wholly before or after.
  SELECT * INTO account FROM junior_accounts WHERE id = _account AND disabled_at IS NULL FOR SHARE;
  PERFORM FROM junior_devices WHERE id = _author AND account_id = account.id AND suspended_at IS NULL AND revoked_at IS NULL;
  IF NOT FOUND THEN outcome := 'unauthorized'; RETURN; END IF;

  -- A new Conversation has no row to lock.
  IF _seq = 0 THEN PERFORM pg_advisory_xact_lock(hashtext(encode(_conversation, 'hex'))); END IF;
  SELECT * INTO conversation FROM junior_conversations WHERE id = _conversation FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    SELECT "junior_tombstones"."account_id" AS account_id INTO earlier FROM "junior_tombstones" WHERE "junior_tombstones"."conversation_id" = _conversation;
    IF FOUND AND earlier.account_id = _account THEN outcome := 'conversation_expired'; RETURN; END IF;
    IF FOUND OR _seq > 0 THEN outcome := 'conversation_not_found'; RETURN; END IF;
  ELSE
    IF conversation.account_id <> _account THEN outcome := 'conversation_not_found'; RETURN; END IF;
    PERFORM FROM junior_conversations WHERE junior_conversations.id = _conversation AND ((junior_conversations.last_activity_at + least(
  junior_conversations.retention_seconds,
  (select junior_policy.retention_seconds from junior_policy limit 1),
  1209600
) * interval '1 second') <= greatest(
  date_trunc('milliseconds', clock_timestamp()), (select high_water_at from junior_audit_head limit 1)
) and not exists (
  select from junior_holds where junior_holds.account_id = junior_conversations.account_id
    and (junior_holds.conversation_id is null or junior_holds.conversation_id = junior_conversations.id)
));
    IF FOUND THEN outcome := 'conversation_expired'; RETURN; END IF;

    SELECT seq, event_hash, commitment INTO earlier FROM junior_conversation_events
      WHERE idempotency_key = _idempotency_key AND conversation_id = _conversation;
    IF FOUND THEN
      IF earlier.commitment <> _commitment THEN outcome := 'idempotency_conflict'; RETURN; END IF;
      outcome := 'repeated'; at_seq := earlier.seq; at_hash := earlier.event_hash; RETURN;
    END IF;
  END IF;

  IF account.log_head <> _log_head OR account.generation <> _generation THEN outcome := 'log_stale'; RETURN; END IF;
  IF conversation.id IS NOT NULL AND (conversation.head_seq <> _seq - 1 OR conversation.head_hash <> _previous) THEN
    outcome := 'head_moved'; RETURN;
  END IF;
  IF _history_version <> coalesce(conversation.history_version, 0) + (_type = 'compaction')::integer THEN
    outcome := 'invalid_request'; RETURN;
  END IF;
  IF _needs_lease AND (conversation.lease_device_id = _author AND conversation.lease_fence = _fence) IS NOT TRUE THEN
    outcome := 'lease_lost'; RETURN;
  END IF;
  SELECT coalesce(key_hash, sha256(sealed)) INTO stored_hash FROM junior_keys.conversation_keys
    WHERE conversation_id = _conversation AND generation = _generation;
  IF stored_hash <> coalesce(_key_hash, sha256(_sealed_key)) THEN outcome := 'key_exists'; RETURN; END IF;
  IF stored_hash IS NULL THEN
    IF _sealed_key IS NULL THEN outcome := 'key_missing'; RETURN; END IF;
    -- The foreign key would refuse a bare key too, but only after writing it to the table and the log.
    IF _epoch = 0 AND (SELECT epoch FROM junior_erasure LIMIT 1) > 0 THEN outcome := 'server_unavailable'; RETURN; END IF;
  END IF;

  moment := greatest(
  date_trunc('milliseconds', clock_timestamp()), (select high_water_at from junior_audit_head limit 1)
);
  IF conversation.id IS NULL THEN
    INSERT INTO junior_conversations
      (id, account_id, head_seq, head_hash, history_version, settings_seq, retention_seconds, last_activity_at, created_at, began_bare)
      VALUES (_conversation, _account, 0, _event_hash, 0, 0, _retention, moment, moment, _epoch = 0);
  ELSE
    UPDATE junior_conversations SET
      head_seq = _seq, head_hash = _event_hash, history_version = _history_version, last_activity_at = moment,
      settings_seq = CASE WHEN _retention IS NULL THEN settings_seq ELSE _seq END,
      retention_seconds = coalesce(_retention, retention_seconds),
      last_turn_event = CASE WHEN _needs_lease THEN _type ELSE last_turn_event END
      WHERE id = _conversation;
  END IF;
  IF stored_hash IS NULL THEN
    INSERT INTO junior_keys.conversation_keys (conversation_id, generation, sealed, epoch, key_hash)
      VALUES (_conversation, _generation, _sealed_key, _epoch, _key_hash);
  END IF;
  INSERT INTO junior_conversation_events (
    conversation_id, seq, history_version, schema_version, idempotency_key, type, payload, created_at,
    author_device_id, header, commitment, event_hash, signature, key_generation, ciphertext
  ) VALUES (
    _conversation, _seq, _history_version, _schema_version, _idempotency_key, _type, _payload::jsonb, moment,
    _author, _header, _commitment, _event_hash, _signature, _generation, _ciphertext
  );
  IF conversation.watched_until > now() THEN
    PERFORM pg_notify('junior', encode(_conversation, 'hex'));
  END IF;
  outcome := 'appended'; at_seq := _seq; at_hash := _event_hash;
END
$$;
