import django.db.models.deletion
from django.db import migrations, models

import ledger.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Cursor",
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
                ("position", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Stretch",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("earliest", models.DateTimeField()),
                ("latest", models.DateTimeField()),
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
            name="Bet",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
                ("game", ledger.fields.NameField()),
                ("at", models.DateTimeField()),
                ("seed", ledger.fields.NameField(null=True)),
                ("nonce", models.BigIntegerField(null=True)),
                ("nonce_first_used_by", models.TextField(null=True)),
                ("nonce_gap_after", models.BigIntegerField(null=True)),
                ("round", ledger.fields.NameField(null=True)),
                ("player", ledger.fields.NameField(null=True)),
                ("currency", ledger.fields.NameField(null=True)),
                ("stake", ledger.fields.ExactIntegerField(null=True)),
                ("client_seed", ledger.fields.NameField(null=True)),
                ("build", ledger.fields.NameField(null=True)),
                ("has_other_builds", models.BooleanField()),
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
                    models.Index(fields=["ledger", "game", "at"], name="bet_time"),
                    models.Index(fields=["ledger", "at"], name="bet_time_in_any_game"),
                    models.Index(fields=["ledger", "player", "at"], name="bet_player"),
                    models.Index(
                        condition=models.Q(("round__isnull", False)),
                        fields=["ledger", "round", "game"],
                        name="bet_round",
                    ),
                    models.Index(
                        condition=models.Q(("seed__isnull", False)),
                        fields=["ledger", "seed", "client_seed", "nonce"],
                        name="bet_nonce",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name", "game"), name="bet_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Build",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
                ("game", ledger.fields.NameField()),
                ("certified_at", models.DateTimeField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name", "game"), name="build_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Conflict",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name"), name="conflict_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Currency",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
                ("decimals", models.SmallIntegerField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name"), name="currency_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Game",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name"), name="game_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("seed", ledger.fields.NameField()),
                ("nonce", models.BigIntegerField()),
                ("reported", ledger.fields.NameField()),
                ("is_proven", models.BooleanField(null=True)),
                ("true_link", ledger.fields.NameField(null=True)),
                ("needs_check", models.BooleanField()),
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
                    models.Index(fields=["ledger", "seed", "nonce"], name="link_nonce"),
                    models.Index(fields=["ledger", "reported"], name="link_reported"),
                    models.Index(
                        condition=models.Q(("needs_check", True)),
                        fields=["ledger", "seed", "nonce"],
                        name="link_to_check",
                    ),
                    models.Index(
                        condition=models.Q(("true_link__isnull", False)),
                        fields=["ledger", "seed", "nonce"],
                        name="link_known",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
                ("game", ledger.fields.NameField()),
                ("engine", ledger.fields.NameField()),
                ("rtp_percent", models.TextField()),
                ("certified_at", models.DateTimeField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name", "game"), name="profile_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
                ("game", ledger.fields.NameField()),
                ("at", models.DateTimeField()),
                ("seed", ledger.fields.NameField(null=True)),
                ("nonce", models.BigIntegerField(null=True)),
                ("nonce_first_used_by", models.TextField(null=True)),
                ("nonce_gap_after", models.BigIntegerField(null=True)),
                ("bust_x100", models.BigIntegerField(null=True)),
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
                    models.Index(fields=["ledger", "game", "at"], name="round_time"),
                    models.Index(
                        condition=models.Q(("seed__isnull", False)),
                        fields=["ledger", "seed", "nonce"],
                        name="round_nonce",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name", "game"), name="round_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="Seed",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", ledger.fields.NameField()),
                ("entries", ledger.fields.ListField()),
                ("is_chain", models.BooleanField()),
                ("hash", ledger.fields.NameField(null=True)),
                ("committed_at", models.DateTimeField(null=True)),
                ("revealed_at", models.DateTimeField(null=True)),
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
                        condition=models.Q(("is_chain", True)),
                        fields=["ledger", "committed_at"],
                        name="seed_chain",
                    ),
                    models.Index(fields=["ledger", "hash"], name="seed_hash"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("ledger", "name"), name="seed_name")
                ],
            },
        ),
    ]
