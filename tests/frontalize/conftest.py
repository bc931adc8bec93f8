import pytest

import frontalize


@pytest.fixture
def run(frontalizer):
    def call(paths, output_dir, **options):
        return frontalize.run(paths, output_dir, frontalizer=frontalizer, **options)

    return call
