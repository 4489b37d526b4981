import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import ledger.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
        ("rounds", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("name", ledger.fields.NameField(unique=True)),
                ("is_active", models.BooleanField(default=True)),
                ("zone", models.TextField(default="")),
                ("totp_secret", models.TextField(default="")),
                ("totp_used_step", models.BigIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="FreeText",
            fields=[
                ("digest", ledger.fields.NameField(primary_key=True, serialize=False)),
                ("salt", models.BinaryField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ReplayState",
            fields=[
                (
                    "ledger",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ledger.ledger",
                    ),
                ),
                ("revision", models.BigIntegerField(default=0)),
                ("rebuilding_to", models.BigIntegerField(null=True)),
                ("rebuilt_at_revision", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name_digest", ledger.fields.NameField(db_index=True)),
                ("address", ledger.fields.NameField(db_index=True)),
                ("at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="SimulatedOdds",
            fields=[
                ("digest", ledger.fields.NameField(primary_key=True, serialize=False)),
                ("results", ledger.fields.ListField()),
            ],
        ),
        migrations.CreateModel(
            name="Access",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("by", ledger.fields.NameField()),
                ("action", ledger.fields.NameField()),
                ("subject", models.TextField()),
                ("players", ledger.fields.ListField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["ledger", "at"], name="access_time"),
                    models.Index(fields=["ledger", "by", "at"], name="access_by"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", ledger.fields.NameField(primary_key=True, serialize=False)),
                ("game", ledger.fields.NameField()),
                ("metric", ledger.fields.NameField()),
                ("direction", ledger.fields.NameField(null=True)),
                ("segment", models.JSONField(null=True)),
                ("at", models.DateTimeField()),
                ("resolved_at", models.DateTimeField(null=True)),
                ("message", models.TextField()),
                ("evidence", models.JSONField()),
                ("acknowledged_by", models.TextField(null=True)),
                ("acknowledged_because", models.TextField(null=True)),
                ("silenced_until", models.DateTimeField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["ledger", "game", "at"], name="alert_time")],
            },
        ),
        migrations.CreateModel(
            name="BetJudgement",
            fields=[
                ("revision", models.BigIntegerField()),
                ("at", models.DateTimeField()),
                ("profile", ledger.fields.NameField(null=True)),
                ("marks", ledger.fields.ListField()),
                ("observed", models.BinaryField(null=True)),
                ("waiting_since", models.DateTimeField(null=True)),
                ("overdue_since", models.DateTimeField(null=True)),
                (
                    "bet",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="judgement",
                        serialize=False,
                        to="rounds.bet",
                    ),
                ),
                ("verdict", ledger.fields.NameField(null=True)),
                ("due", ledger.fields.ExactIntegerField(null=True)),
                ("paid", ledger.fields.ExactIntegerField()),
                ("jackpot", ledger.fields.ExactIntegerField(null=True)),
                ("funds", ledger.fields.NameField(null=True)),
                ("traits", models.SmallIntegerField(default=0)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("waiting_since__isnull", False)),
                        fields=["ledger", "waiting_since"],
                        name="betjudgement_waiting",
                    ),
                    models.Index(
                        condition=models.Q(("overdue_since__isnull", False)),
                        fields=["ledger", "overdue_since"],
                        name="betjudgement_overdue",
                    ),
                    models.Index(
                        condition=models.Q(("traits__gt", 0)),
                        fields=["ledger", "at"],
                        name="bet_notable",
                    ),
                    models.Index(
                        condition=models.Q(("verdict", "faulty")),
                        fields=["ledger", "at"],
                        name="bet_faulty",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="DaySums",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("game", ledger.fields.NameField()),
                ("day", models.DateField()),
                ("sums", models.BinaryField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "day", "game"), name="day_sums")
                ],
            },
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("game", ledger.fields.NameField()),
                ("bet", ledger.fields.NameField()),
                ("player", ledger.fields.NameField(null=True)),
                ("complaint", ledger.fields.NameField()),
                (
                    "state",
                    ledger.fields.NameField(
                        choices=[
                            ("open", "Open"),
                            ("escalated", "Escalated"),
                            ("decided", "Decided"),
                        ],
                        default="open",
                    ),
                ),
                ("assignee", ledger.fields.NameField(null=True)),
                ("received_at", models.DateTimeField()),
                ("answer_by", models.DateTimeField()),
                ("answered_at", models.DateTimeField(null=True)),
                ("decide_by", models.DateTimeField()),
                ("decided_at", models.DateTimeField(null=True)),
                ("deadline", models.DateTimeField(null=True)),
                ("outcome", ledger.fields.NameField(null=True)),
                ("award", ledger.fields.ExactIntegerField(default=0)),
                ("paid_in_all", ledger.fields.ExactIntegerField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["ledger", "received_at"], name="dispute_time"),
                    models.Index(
                        condition=models.Q(("deadline__isnull", False)),
                        fields=["ledger", "deadline"],
                        name="dispute_deadline",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "number"), name="dispute_number"),
                    models.UniqueConstraint(fields=("ledger", "bet", "game"), name="dispute_bet"),
                ],
            },
        ),
        migrations.CreateModel(
            name="DisputeStep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("by", ledger.fields.NameField()),
                ("record", models.BinaryField()),
                (
                    "dispute",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="audit.dispute",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FindingRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", ledger.fields.NameField()),
                ("game", ledger.fields.NameField()),
                ("kind", ledger.fields.NameField()),
                ("message", models.TextField()),
                ("at", models.DateTimeField(null=True)),
                ("due", ledger.fields.ExactIntegerField(null=True)),
                ("paid", ledger.fields.ExactIntegerField(null=True)),
                ("currency", ledger.fields.NameField(null=True)),
                ("hint", models.TextField(null=True)),
                ("raised_at", models.DateTimeField()),
                ("cleared_at", models.DateTimeField(null=True)),
                ("acknowledged_at", models.DateTimeField(null=True)),
                ("acknowledged_by", models.TextField(null=True)),
                ("acknowledged_because", models.TextField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("cleared_at", None)),
                        fields=["ledger", "id"],
                        name="finding_open",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("ledger", "subject", "game", "kind"), name="finding_key"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="HourSums",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("game", ledger.fields.NameField()),
                ("hour", models.DateTimeField()),
                ("sums", models.BinaryField(default=b"{}")),
                ("through", models.BigIntegerField()),
                ("stale_mark", models.BigIntegerField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["ledger", "through"], name="hour_sums_changed"),
                    models.Index(
                        condition=models.Q(("stale_mark__isnull", False)),
                        fields=["ledger", "hour"],
                        name="hour_sums_stale",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "game", "hour"), name="hour_sums")
                ],
            },
        ),
        migrations.CreateModel(
            name="JobRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("job", ledger.fields.NameField()),
                ("tried_at", models.DateTimeField()),
                ("succeeded_at", models.DateTimeField(null=True)),
                ("error", models.TextField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "job"), name="job_run_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", ledger.fields.NameField()),
                (
                    "ledger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "ledger"), name="one_role_a_ledger")
                ],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("alert_id", ledger.fields.NameField(db_index=True)),
                ("status", ledger.fields.NameField()),
                ("alert", models.JSONField()),
                ("posted_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("delivered_to", ledger.fields.ListField()),
                ("done_at", models.DateTimeField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("done_at", None)),
                        fields=["ledger", "id"],
                        name="notice_waiting",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PlayerAccess",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("player", ledger.fields.NameField(db_index=True)),
                (
                    "access",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="seen",
                        to="audit.access",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReplayTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cause",
                    models.SmallIntegerField(
                        choices=[
                            (0, "New Events"),
                            (1, "Wide Change"),
                            (2, "Grace"),
                            (3, "Request"),
                        ]
                    ),
                ),
                ("shard", models.SmallIntegerField()),
                ("kind", ledger.fields.NameField()),
                ("revision", models.BigIntegerField()),
                ("subjects", ledger.fields.ListField()),
                ("size", models.IntegerField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["ledger", "cause", "id"], name="replay_task_order")
                ],
            },
        ),
        migrations.CreateModel(
            name="RoundJudgement",
            fields=[
                ("revision", models.BigIntegerField()),
                ("at", models.DateTimeField()),
                ("profile", ledger.fields.NameField(null=True)),
                ("marks", ledger.fields.ListField()),
                ("observed", models.BinaryField(null=True)),
                ("waiting_since", models.DateTimeField(null=True)),
                ("overdue_since", models.DateTimeField(null=True)),
                (
                    "round",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="judgement",
                        serialize=False,
                        to="rounds.round",
                    ),
                ),
                ("derived_bust_x100", models.BigIntegerField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("waiting_since__isnull", False)),
                        fields=["ledger", "waiting_since"],
                        name="roundjudgement_waiting",
                    ),
                    models.Index(
                        condition=models.Q(("overdue_since__isnull", False)),
                        fields=["ledger", "overdue_since"],
                        name="roundjudgement_overdue",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="RtpCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("game", ledger.fields.NameField()),
                ("day", models.DateField()),
                ("checked_at", models.DateTimeField()),
                ("bets", models.BigIntegerField()),
                ("rows", models.JSONField()),
                ("entry", models.BigIntegerField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "day", "game"), name="rtp_check_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", ledger.fields.NameField()),
                ("subject_id", models.BigIntegerField()),
                ("game", ledger.fields.NameField(null=True)),
                ("subject", ledger.fields.NameField()),
                ("error", models.TextField()),
                ("at", models.DateTimeField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "subject_id"), name="set_aside_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="SumsBasis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("game", ledger.fields.NameField()),
                ("profiles", ledger.fields.ListField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "game"), name="sums_basis")
                ],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("game", ledger.fields.NameField()),
                ("kind", ledger.fields.NameField()),
                ("subject", ledger.fields.NameField()),
                ("reason", ledger.fields.NameField()),
                ("total", models.BigIntegerField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("ledger", "kind", "game", "subject", "reason"), name="tally_key"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", ledger.fields.NameField(primary_key=True, serialize=False)),
                ("role", ledger.fields.NameField()),
                ("name", models.TextField()),
                ("digest", ledger.fields.NameField(unique=True)),
                ("created_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "ledger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VerificationRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("by", ledger.fields.NameField()),
                ("size", models.BigIntegerField()),
                ("ok", models.BooleanField()),
                ("problems", ledger.fields.ListField()),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WatchedGame",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("game", ledger.fields.NameField()),
                ("stale_from", models.DateTimeField(null=True)),
                ("is_in_pass", models.BooleanField(default=False)),
                (
                    "ledger",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.ledger",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "game"), name="watch_game")
                ],
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("through", models.DateTimeField()),
                ("observed", models.BigIntegerField()),
                ("layout", ledger.fields.NameField()),
                ("state", models.BinaryField()),
                (
                    "watch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="audit.watchedgame",
                    ),
                ),
            ],
        ),
    ]
