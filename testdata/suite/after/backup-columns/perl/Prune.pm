package Prune;
use strict;
use warnings;
use Retention;

sub candidates {
    my ($parent, $keep) = @_;
    opendir my $dir, $parent or die "$parent: $!\n";
    my @names = grep { /\A[0-9]{4}-[0-9]{2}-[0-9]{2}\z/ } readdir $dir;
    return Retention::expired($keep, map { "$parent/$_" } @names);
}

1;
